name: network
runtime:
  name: nodejs
  options:
    nodeargs: --require ferrule/register
