"""A workload whose containers cannot be read is never passed over in silence."""

import pytest

DEPLOYMENT = "apiVersion: apps/v1\nkind: Deployment\nspec:\n  template:\n    spec:\n"
HELPERS = """\
{{- define "pod" -}}
containers:
- {name: web, image: web}
{{- end }}
{{- define "all" -}}
kind: Job
spec: {{ include "pod" . }}
{{- end }}
{{- define "labels" -}}
app: web
{{- end }}
"""


@pytest.mark.parametrize(
    ("template", "is_skipped"),
    [
        (DEPLOYMENT + '      {{- include "pod" . | nindent 6 }}\n', True),
        (DEPLOYMENT + "      containers:\n        {{- toYaml .Values.all | nindent 8 }}\n", True),
        ('{{ include "all" . }}\n', True),
        ('{{ include "library.deployment" . }}\n', True),
        ("kind: Task\nspec:\n  pod:\n    containers: [{image: web}]\n", True),
        ('kind: Service\nmetadata:\n  labels: {{ include "labels" . }}\n', False),
        (DEPLOYMENT + "      containers: [{name: project, image: project}]\n", False),
    ],
)
@pytest.mark.parametrize("chart", ["project", "another"])
def test_the_template_is_named_and_no_entry_is_unused(scratch, template, is_skipped, chart):
    scratch.code()
    scratch.contract(env=["REGION"])
    scratch.write("chart/Chart.yaml", f"name: {chart}\n")
    scratch.write("chart/templates/_helpers.tpl", HELPERS)
    scratch.write("chart/templates/web.yaml", template)
    outcome = scratch.run("check")
    assert (outcome.status, "`chart/templates/web.yaml`" in outcome.out) == (0, is_skipped)
    assert ("contract.unused" in outcome.out) != is_skipped
    scratch.run("update", "--prune")
    assert ("REGION" in (scratch.folder / "runtime.contract.json").read_text()) == is_skipped
