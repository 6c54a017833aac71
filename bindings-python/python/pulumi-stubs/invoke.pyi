from ferrule import *
from ferrule._api.invoke import *
