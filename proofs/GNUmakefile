# GNU make reads this first. Rocq 9 may come without coqc and coqdep.
ifeq ($(shell command -v coqc),)
ifneq ($(shell command -v rocq),)
COQC ?= rocq compile
COQDEP ?= rocq dep
endif
endif

include Makefile
