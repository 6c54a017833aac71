name: shop
runtime: python
config:
  ferrule:keep: ["@stateful"]
