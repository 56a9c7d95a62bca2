import json

from hypothesis import given, settings
from hypothesis import strategies as st

from portlint.contract import GRAMMARS, Change, entry_for, parse_contract
from portlint.contract.edit import apply_changes, plan_patches
from portlint.contract.propose import fewest_entries
from portlint.contract.wildcards import Overlaps, Patterns
from portlint.model.records import Finding, Site

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
PIECES = ["a", "B", "*", "/", "/", ".", "..", "_", "~", "${D}", "<tmp>", "C:", " ", "\t", "[", "é"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
kinds = st.sampled_from(list(GRAMMARS))


def declaring(kind, values):
    changes = [Change("add", kind, each) for each in values if GRAMMARS[kind].clean(each)]
    text = apply_changes(parse_contract("{}", "c").document, changes)
    return parse_contract(text, "c").entries(kind)


@quick
@given(kinds, st.lists(texts, max_size=4), texts, texts)
def test_adding_an_entry_never_removes_a_permission(kind, old, new, value):
    before, after = declaring(kind, old), declaring(kind, [*old, new])
    assert all(after.covers(each) for each in [value, *old] if before.covers(each))


@quick
@given(kinds, st.lists(texts, max_size=6))
def test_proposed_entries_cover_their_findings_and_none_is_broad(kind, values):
    known = [each for each in values if not declaring(kind, []).is_vague(each)]
    findings = [Finding(Site("a.py", 1, 1, 1, 1), kind, "", each) for each in known]
    entries = declaring(kind, fewest_entries(kind, map(entry_for, findings), lambda *_: None))
    assert all(map(entries.covers, known))
    assert not any(entries.is_vague(entry.value) for entry in entries)


@quick
@given(st.data(), st.lists(st.sampled_from("BDFH"), unique=True), st.sampled_from([None, 2, "\t"]))
def test_any_patches_can_be_applied_together(data, names, indent):
    contract = parse_contract(json.dumps({"env": names}, indent=indent), "c")
    possible = [Change("remove", "env", entry.value, entry.site) for entry in contract.env]
    possible += [Change("add", kind, name) for kind in ("env", "hosts") for name in "AEZ"]
    patches = plan_patches(contract.document, [c for c in possible if data.draw(st.booleans())])
    text, expected = contract.document.text, {("env", name) for name in names}
    for patch in sorted(patches, reverse=True):
        if data.draw(st.booleans()):
            text = text[: patch.start] + patch.text + text[patch.end :]
            expected ^= {(change.kind, change.value) for change in patch.changes}
    assert {(kind, name) for kind, held in json.loads(text).items() for name in held} == expected


@quick
@given(kinds, st.lists(texts, max_size=8), st.lists(texts, max_size=8))
def test_the_indexes_pass_over_no_pattern_that_applies(kind, entries, values):
    grammar = GRAMMARS[kind]
    entries = {each for each in map(grammar.clean, entries) if not grammar.is_vague(each)}
    for value in map(grammar.clean, values):
        wild = {each for each in entries if "*" in each}
        assert {each for each in wild if grammar.covers(each, value)} <= Patterns(wild).candidates(
            value
        )
        for entry in entries if "*" in value else ():
            if grammar.could_cover(entry, value) and not grammar.covers(entry, value):
                assert value in Overlaps([value]).candidates(entry)
