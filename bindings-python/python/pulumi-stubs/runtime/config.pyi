from ferrule._api.config import *
from ferrule._api.internals import *
