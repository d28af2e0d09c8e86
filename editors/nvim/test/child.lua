-- Drives a second Neovim by its keys, as a user would.

local timeout_ms = tonumber(vim.env.CRD_LS_TIMEOUT_MS) or 120000

---@class crd-ls.test.Child
---@field private job integer
---@field private channel integer
local Child = {
  --- An expression for the labels in the completion menu, one to a line.
  menu = [[vim.fn.pumvisible() == 1 and vim.iter(vim.fn.complete_info({ 'matches' }).matches)
    :map(function(item) return item.abbr end):join('\n') or '']],
}
Child.__index = Child

---@param folder string
---@param init string The text of init.lua.
---@param env table<string, string>
---@param piped? string Text for `nvim -`.
---@return crd-ls.test.Child
function Child.start(folder, init, env, piped)
  local init_file, socket = vim.fn.tempname() .. '.lua', vim.fn.tempname()
  vim.fn.writefile(vim.split(init, '\n'), init_file)
  local command = { vim.v.progpath, '--clean', '-n', '--listen', socket, '--headless', '-u', init_file, piped and '-' }
  local job = vim.fn.jobstart(command, { cwd = folder, env = env })
  vim.fn.chansend(job, piped or '')
  vim.fn.chanclose(job, 'stdin')
  local connected, channel = false, 0
  assert(vim.wait(timeout_ms, function()
    connected, channel = pcall(vim.fn.sockconnect, 'pipe', socket, { rpc = true })
    return connected
  end, 20))
  return setmetatable({ job = job, channel = channel }, Child)
end

function Child:stop()
  vim.fn.jobstop(self.job)
  vim.fn.jobwait({ self.job }, timeout_ms)
end

---@param keys string
function Child:type(keys)
  vim.rpcrequest(self.channel, 'nvim_input', keys)
end

--- Types in Insert mode, one key at a time. Neovim puts off some events while keys are waiting.
---@param keys string
function Child:press(keys)
  while keys ~= '' do
    local key = keys:match('^<[%w-]+>') or keys:sub(1, 1) ---@type string
    self:type(key)
    self:eval('0')
    keys = keys:sub(#key + 1)
  end
end

---@param expression string Lua.
---@return any
function Child:eval(expression)
  local mode = vim.rpcrequest(self.channel, 'nvim_get_mode') --[[@as { blocking: boolean }]]
  if mode.blocking then
    self:type('<CR>') -- a hit-enter prompt would keep the request waiting
  end
  return vim.rpcrequest(self.channel, 'nvim_exec_lua', 'return ' .. expression, {})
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

--- Types some letters, asks for completion, and takes the first offer, which must have this label.
---@param letters string
---@param label string
function Child:complete(letters, label)
  self:press(letters .. '<C-x><C-o>')
  self:expect(Child.menu, '^' .. vim.pesc(label) .. '%f[\n%z]')
  self:press('<C-y>')
end

--- Waits for the menu to open by itself, and goes down to an offer and takes it.
---@param label string
function Child:pick(label)
  self:expect(Child.menu, '%f[^\n%z]' .. vim.pesc(label) .. '%f[\n%z]')
  self:press(('<C-n>'):rep(vim.fn.index(vim.split(self:eval(Child.menu), '\n'), label) + 1) .. '<C-y>')
end

return Child
