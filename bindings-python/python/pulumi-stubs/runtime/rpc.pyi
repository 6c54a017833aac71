from ferrule._api.internals import *
from ferrule._api.registry import *
