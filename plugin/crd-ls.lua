-- Lets a Neovim plugin manager add the whole repository. The plugin is in editors/nvim.
local repository = vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(debug.getinfo(1, 'S').source:sub(2))))
local plugin = vim.fs.joinpath(repository, 'editors', 'nvim')
vim.opt.runtimepath:append(plugin)
vim.lsp.config('crd_ls', {}) -- forgets what was resolved before lsp/crd_ls.lua could be found
dofile(vim.fs.joinpath(plugin, 'plugin', 'crd-ls.lua'))
