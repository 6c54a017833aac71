from ferrule._api.log import *
from ferrule.log import *
