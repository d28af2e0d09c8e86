vim.api.nvim_create_user_command('CrdLs', function(command)
  require('crd-ls.command').run(command.fargs[1], command.fargs[2])
end, {
  nargs = '+',
  desc = 'Ask the crd-ls language server',
  complete = function(lead, line)
    return require('crd-ls.command').complete(lead, line)
  end,
})

vim.api.nvim_create_autocmd('LspAttach', {
  group = vim.api.nvim_create_augroup('crd-ls', {}),
  desc = 'Show the code lenses of crd-ls',
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'crd_ls' then
      require('crd-ls.lenses').show(event.buf)
    end
  end,
})
