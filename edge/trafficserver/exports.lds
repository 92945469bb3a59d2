{
  global: TSPluginInit;
  local: *;
};
