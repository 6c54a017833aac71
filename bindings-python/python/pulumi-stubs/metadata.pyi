from ferrule import *
from ferrule._api.invoke import *
from ferrule._api.settings import *
