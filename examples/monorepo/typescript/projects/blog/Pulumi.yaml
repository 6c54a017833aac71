name: blog
runtime:
  name: nodejs
  options:
    nodeargs: --require ferrule/register
config:
  ferrule:keep: ["@stateful"]
