{
  global: Vmod_uptier_Data;
  local: *;
};
