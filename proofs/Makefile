# `make` checks the library and the examples; `make library` leaves the examples out.
COQC ?= coqc
COQDEP ?= coqdep

LIBRARY := $(shell grep '\.v$$' _CoqProject)
EXAMPLES := $(wildcard examples/*.v)

.PHONY: all library clean
.DELETE_ON_ERROR:

all: library $(EXAMPLES:.v=.vo)
library: $(LIBRARY:.v=.vo)

%.vo: %.v
	$(COQC) -q -noglob -Q . Attest $<

.depend: $(LIBRARY) $(EXAMPLES)
	$(COQDEP) -Q . Attest $^ > $@

clean:
	rm -f .depend */*.vo */*.vok */*.vos */*.glob */.*.aux .*.cache

ifneq ($(MAKECMDGOALS),clean)
include .depend
endif
