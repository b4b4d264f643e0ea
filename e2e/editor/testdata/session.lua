-- Edits project.txtar in Neovim. Positions go through Neovim's own conversions.

local function equal(got, want)
  if not vim.deep_equal(got, want) then
    error(("got %s, want %s"):format(vim.inspect(got), vim.inspect(want)), 2)
  end
end

-- Waits until the diagnostics are those wanted, each as its code and the text that it marks.
local function expect_diagnostics(want)
  local function current()
    return vim.tbl_map(function(d)
      return d.code .. " " .. vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})[1]
    end, vim.diagnostic.get(0))
  end
  vim.wait(30000, function() return vim.deep_equal(current(), want) end, 5)
  equal(current(), want)
end

local function client() return vim.lsp.get_clients({ bufnr = 0 })[1] end

local function ask(method, extra)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, client().offset_encoding), extra or {})
  local response = assert(client():request_sync(method, params, 30000, vim.api.nvim_get_current_buf()))
  equal(response.err, nil)
  return response.result
end

local function go(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search([[\V]] .. pattern, "c") > 0, pattern)
end

local function insert(text)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  vim.api.nvim_buf_set_text(0, row - 1, column, row - 1, column, { text })
end

local function remove(text)
  go(text)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  vim.api.nvim_buf_set_text(0, row - 1, column, row - 1, column + #text, {})
end

local function find(items, field, value)
  return assert(vim.iter(items):find(function(item) return item[field] == value end), vim.inspect(items))
end

local function places(locations)
  return vim.tbl_map(function(item)
    return vim.fs.basename(item.filename) .. " " .. item.text:sub(item.col, item.end_col - 1)
  end, vim.lsp.util.locations_to_items(locations, client().offset_encoding))
end

vim.cmd.edit("shop/till.ppy")
equal(vim.bo.fileformat, "dos")
local encoding = "utf-16"

-- The quick fix adds the dependency, and the server sees the saved BUILD file.
expect_diagnostics({ "E1102 größe" })
local here = vim.lsp.util.make_range_params(0, encoding).range
local fixes = ask("textDocument/codeAction", { range = here, context = { diagnostics = {} } })
vim.lsp.util.apply_workspace_edit(find(fixes, "title", "Add //money to the deps of //shop:till").edit, encoding)
vim.cmd("silent wall")
expect_diagnostics({})

-- Each keystroke is a change of its own, after characters of two UTF-16 units.
go([["é"\zs)]])
for key in (", times=b''"):reverse():gmatch(".") do
  insert(key)
  go([["é"\zs]])
  client():notify("$/flush")
end
expect_diagnostics({ "E1301 times=b''" })
go("b''")
local help = ask("textDocument/signatureHelp")
equal({ help.signatures[1].label, help.activeParameter }, { "größe(zoë: str, times: int = ...) -> float", 1 })
equal(help.signatures[1].parameters[2].label, { 16, 32 })
remove(", times=b''")
expect_diagnostics({})

go("+ \\zsgröße")
equal(ask("textDocument/hover").contents.value, "```python\ndef größe(zoë: str, times: int = ...) -> float\n```\n\nWeighs 🍰.")
equal(places(ask("textDocument/definition")), { "prices.py größe" })
equal(places(ask("textDocument/references", { context = { includeDeclaration = false } })), { "till.ppy größe", "till.ppy größe" })
equal(#ask("textDocument/documentHighlight"), 2)
equal(ask("textDocument/documentSymbol")[1].name, "total")
equal(places({ ask("workspace/symbol", { query = "RÖß" })[1].location }), { "prices.py größe" })
vim.lsp.util.apply_workspace_edit(ask("textDocument/rename", { newName = "weight" }), encoding)
go("len")
equal(places(ask("textDocument/definition"))[1]:match(" .*"), " len")

-- The hint needs the other file's new name, and comes once the server has that.
vim.lsp.inlay_hint.enable()
assert(vim.wait(30000, function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0 end, 5), "no hint")
local everything = { start = { line = 0, character = 0 }, ["end"] = { line = 99, character = 0 } }
local hint = find(ask("textDocument/inlayHint", { range = everything }), "label", ": float")
vim.lsp.util.apply_text_edits(hint.textEdits, vim.api.nvim_get_current_buf(), encoding)

go([[, total\zs)]])
insert(", Fractio")
go([[Fractio\zs)]])
local item = find(ask("textDocument/completion").items, "label", "Fraction")
insert("n")
vim.lsp.util.apply_text_edits(item.additionalTextEdits, vim.api.nvim_get_current_buf(), encoding)
vim.cmd("silent wall")
go([[, \zsFraction]])
equal(ask("textDocument/hover").contents.value:match("class Fraction"), "class Fraction")
expect_diagnostics({})
