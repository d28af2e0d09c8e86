-- A temporary workspace, and a Neovim with the plugin to work in it.
-- CRD_LS_BIN names the server, and CRD_LS_NVIM_PLUGIN another copy of the plugin, such as that of a release.
local here = vim.fs.dirname(vim.fs.abspath(debug.getinfo(1, 'S').source:sub(2)))
local Child = dofile(here .. '/child.lua') ---@type crd-ls.test.Child
local temporary = vim.fn.tempname()

---@class crd-ls.test.Bench
local M = {
  repository = vim.fs.normalize(here .. '/../../..'),
  workspace = temporary .. '/workspace',
  binary = vim.fs.abspath(assert(vim.env.CRD_LS_BIN, 'set CRD_LS_BIN')),

  -- Expressions for the child.
  text = [[vim.fn.join(vim.fn.getline(1, '$'), '\n')]],
  client = [[vim.lsp.get_clients({ name = 'crd_ls', bufnr = 0 })[1] ]],
  place = [[vim.fn.expand('%:t') .. ':' .. vim.trim(vim.fn.getline('.'))]],
  menu = Child.menu,
}

vim.fn.mkdir(M.workspace .. '/apps', 'p')
vim.fn.mkdir(temporary .. '/bin')
vim.fn.writefile({ 'skipGroups: ["*"]' }, M.workspace .. '/.crd-ls.yaml') -- so the import never asks the network
assert(vim.uv.fs_symlink(M.binary, temporary .. '/bin/crd-ls'))

local running ---@type crd-ls.test.Child?

---@param example string
---@param file string
function M.copy(example, file)
  assert(vim.uv.fs_copyfile(M.repository .. '/examples/' .. example, M.workspace .. '/' .. file))
end

function M.stop()
  if running then
    running:stop()
  end
end

--- Starts a Neovim in place of the last one.
---@param settings? string Lua for its init.lua.
---@param piped? string Its standard input.
---@return crd-ls.test.Child
function M.start(settings, piped)
  M.stop()
  local plugin = vim.env.CRD_LS_NVIM_PLUGIN or M.repository
  local init = ("vim.opt.runtimepath:append(%q)\n%s\nvim.lsp.enable('crd_ls')"):format(plugin, settings or '')
  local env = { PATH = temporary .. '/bin:' .. vim.env.PATH, XDG_STATE_HOME = temporary, XDG_CACHE_HOME = temporary }
  running = Child.start(M.workspace, init, env, piped)
  return running
end

---@param name string
---@param run fun()
function M.step(name, run)
  local ok, failure = pcall(run)
  io.write(ok and 'ok    ' or 'FAIL  ', name, '\n')
  if not ok then
    io.write(tostring(failure), '\n')
    M.stop()
    os.exit(1)
  end
end

return M
