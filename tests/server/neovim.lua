-- Types in a real Neovim that has the manual's configuration, and prints what it sees.
local function await(what, condition)
  if not vim.wait(60000, condition, 10) then error('never saw ' .. what) end
end
local function press(keys) vim.api.nvim_feedkeys(vim.keycode(keys), 'tx', false) end
local function say(text) io.stdout:write(text, '\n') end
local function pick(start)
  local is_picked = false
  vim.ui.select = function(items, _, choose)
    choose(vim.iter(items):find(function(item) return vim.startswith(item.action.title, start) end))
    is_picked = true
  end
  press('gra')
  await(start, function() return is_picked end)
end

vim.cmd.edit('app.py')
await('the server', function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
pick('Write')
await('a contract', function() return vim.uv.fs_stat('runtime.contract.json') ~= nil end)

press([[Goprint("😀", os.environ["TYPED"])<Esc>]])
await('a diagnostic', function() return #vim.diagnostic.get(0) > 0 end)
local item = vim.diagnostic.get(0)[1]
say(item.code .. ' ' .. vim.api.nvim_get_current_line():sub(item.col + 1, item.end_col))

press('FY')
pick('Add')
await('it settled', function() return #vim.diagnostic.get() == 0 end)

press('K')
await('a hover', function() return vim.b.lsp_floating_preview ~= nil end)
say(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, 1, true)[1])

press('<C-]>')
say(vim.fn.expand('%:t') .. vim.api.nvim_get_current_line())
await('the server', function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
press('grr')
await('its sites', function() return #vim.fn.getqflist() > 0 end)
say(vim.fn.getqflist()[1].text)
vim.cmd.bdelete({ 'app.py', bang = true })
vim.cmd('silent wall')
