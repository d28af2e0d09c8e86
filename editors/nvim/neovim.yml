# The globals that selene may assume. lua-language-server checks how they are used.
base: lua51
globals:
  vim:
    any: true
