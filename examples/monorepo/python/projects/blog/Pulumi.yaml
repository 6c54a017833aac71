name: blog
runtime: python
config:
  ferrule:keep: ["@stateful"]
