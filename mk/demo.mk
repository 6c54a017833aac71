# $(call show,FOLDER OF THE COMMAND,EXAMPLE,EXTENSION) prints and runs one plan.
define show
	@printf '\n$$ ferrule plan %s\n' '$(call plan_args,$2,$3)'
	@cd examples && $1/ferrule plan $(call plan_args,$2,$3)
endef
plan_args = $1/after.$2 --before $1/before.$2 --rules $1/rules.json

demo: python node
	ln -sfn ../tests/node_modules examples/node_modules
	$(call show,$(VENV)/bin,nginx,py)
	$(call show,node_modules/.bin,nginx,ts)
	$(call show,$(VENV)/bin,buckets,py)
	$(call show,node_modules/.bin,buckets,ts)
