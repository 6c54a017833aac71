from ferrule.errors import *
