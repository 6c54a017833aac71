from ferrule import *
from ferrule._api.options import *
from ferrule._api.resource import *
from ferrule._api.stack import *
