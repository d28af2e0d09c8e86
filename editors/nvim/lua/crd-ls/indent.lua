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
    vim.bo[buffer].indentkeys = vim.bo[buffer].indentkeys .. ',0=---'
  end
end

--- Removes a comment, anchors and tags.
---@param text string
---@return string
local function bare(text)
  return (text:gsub('%s+#.*', ''):gsub('%s[&!]%S+', ''))
end

---@param line string
---@return boolean
local function opens_text(line)
  return bare(line):find('[-:] +[|>][-+%d]*%s*$') ~= nil
end

--- Reports whether a line is part of a text that `|` or `>` opened.
---@param number integer
---@return boolean
local function is_text(number)
  local column = vim.fn.indent(number)
  while column > 0 and number > 1 do
    number = vim.fn.prevnonblank(number - 1)
    if vim.fn.indent(number) < column then
      local line = vim.fn.getline(number)
      local key_column = line:find(': ') and #line:match('^[ -]*') or 0
      if opens_text(line) and column > key_column then
        return true
      end
      column = vim.fn.indent(number)
    end
  end
  return false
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
    return opens_text(line) and #hang or #line:match('^ *')
  end
  local opens_block = bare(value):find('^%s*[|>]?[-+]?%s*$') and not value:find('^%s*[-+]')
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
  if not is_new then
    return vim.fn.getline(number):find('^ +%-%-%-$') and not is_text(number) and 0 or keep
  end
  local above = vim.fn.prevnonblank(number - 1)
  return is_text(above) and vim.fn.indent(above) or column_after(vim.fn.getline(above))
end

return M
