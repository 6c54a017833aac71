name: site
runtime:
  name: nodejs
  options:
    nodeargs: --require ferrule/register
