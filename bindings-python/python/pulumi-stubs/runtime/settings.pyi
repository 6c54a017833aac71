from ferrule._api.internals import *
from ferrule._api.invoke import *
from ferrule._api.settings import *
from ferrule._run.settings import *
