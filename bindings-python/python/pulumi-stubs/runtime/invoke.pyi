from ferrule._api.invoke import *
