-- Drives a second Neovim by its keys, as a user would.

local timeout_ms = tonumber(vim.env.CRD_LS_TIMEOUT_MS) or 120000

---@class crd-ls.test.Child
---@field private job integer
local Child = {}
Child.__index = Child

---@param folder string
---@param init string The text of init.lua.
---@param env table<string, string>
---@return crd-ls.test.Child
function Child.start(folder, init, env)
  local init_file = vim.fn.tempname() .. '.lua'
  vim.fn.writefile(vim.split(init, '\n'), init_file)
  local command = { vim.v.progpath, '--clean', '-n', '--embed', '--headless', '-u', init_file }
  return setmetatable({ job = vim.fn.jobstart(command, { rpc = true, cwd = folder, env = env }) }, Child)
end

function Child:stop()
  vim.fn.jobstop(self.job)
  vim.fn.jobwait({ self.job }, timeout_ms)
end

---@param keys string
function Child:type(keys)
  vim.rpcrequest(self.job, 'nvim_input', keys)
end

---@param expression string Lua.
---@return any
function Child:eval(expression)
  local mode = vim.rpcrequest(self.job, 'nvim_get_mode') --[[@as { blocking: boolean }]]
  if mode.blocking then
    self:type('<CR>') -- a hit-enter prompt would keep the request waiting
  end
  return vim.rpcrequest(self.job, 'nvim_exec_lua', 'return ' .. expression, {})
end

--- Waits until the value of a Lua expression, as text, matches a pattern.
---@param expression string
---@param pattern string
function Child:expect(expression, pattern)
  local seen ---@type string
  local matched = vim.wait(timeout_ms, function()
    local value = self:eval(expression)
    seen = type(value) == 'string' and value or vim.inspect(value)
    return seen:find(pattern) ~= nil
  end, 20)
  if not matched then
    local context = self:eval([[vim.fn.execute('messages') .. '\n' .. vim.fn.join(vim.fn.getline(1, '$'), '\n')]])
    error(('%s is\n%s\nwhich does not match %q\n%s'):format(expression, seen, pattern, context), 2)
  end
end

--- Completes at the cursor with the first item of the menu, which must have this label.
---@param label string
function Child:complete(label)
  self:type('<C-x><C-o>')
  self:expect([[vim.fn.pumvisible() == 1 and vim.fn.complete_info().items[1].abbr]], '^' .. vim.pesc(label) .. '$')
  self:type('<C-y>')
  self:expect('vim.fn.pumvisible()', '^0$')
end

return Child
