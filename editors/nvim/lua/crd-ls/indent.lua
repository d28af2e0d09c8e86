-- Puts a new line where the next key belongs. Neovim's own rules go to the dash's column
-- after `- name: web`, and move a line again once its colon is typed.
local M = {}

local default = 'GetYAMLIndent(v:lnum)'
local keep = -1

--- Takes over from Neovim's own rules, but not from any that the user has chosen.
---@param buffer integer
function M.enable(buffer)
  if vim.bo[buffer].indentexpr == default then
    vim.bo[buffer].indentexpr = "v:lua.require'crd-ls.indent'.column()"
  end
end

--- Returns the column for the line after one.
---@param line string
---@return integer
local function column_after(line)
  local hang, rest = line:match('^([ -]* )(.*)$') ---@type string?, string?
  hang, rest = hang or '', rest or line
  local value = rest:match('^"[^"]*" *:(.*)$') or rest:match("^'[^']*' *:(.*)$") ---@type string?
  if not rest:find('^["\'#{[]') then
    value = (rest:gsub('%s+#.*', '') .. ' '):match('^.-:( .*)$')
  end
  if not value then
    return #line:match('^ *')
  end
  local opens_block = value:gsub('%s+#.*', ''):gsub('%s[&!]%S+', ''):find('^%s*[|>]?[-+]?%s*$')
    and not value:find('^%s*[-+]')
  return #hang + (opens_block and vim.fn.shiftwidth() or 0)
end

--- The value of 'indentexpr'.
---@return integer
function M.column()
  local number = vim.v.lnum
  local is_new = not vim.fn.getline(number):find('%S')
  local is_typing = vim.startswith(vim.fn.mode(), 'i')
  if not (is_new or is_typing) or not require('crd-ls.manifest').is_current() then
    return vim.fn.eval(default)
  end
  return is_new and column_after(vim.fn.getline(vim.fn.prevnonblank(number - 1))) or keep
end

return M
