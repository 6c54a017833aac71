name: web
runtime:
  name: nodejs
  options:
    nodeargs: --require ferrule/register
