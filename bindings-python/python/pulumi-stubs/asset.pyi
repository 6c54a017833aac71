from ferrule.asset import *
