# Installing and packaging. No file in the tree names PREFIX, so the tree can be moved.

PREFIX ?= /opt/mpigo

.PHONY: manual install dist
manual: commands
	@rm -rf build/share/man
	$(GO) run -trimpath ./scripts/manual build

# The path travels in the environment, where no character of it is special.
install: export DESTINATION = $(DESTDIR)$(PREFIX)
install: all manual
	GO=$(GO) scripts/packaging/install "$$DESTINATION"

dist: all manual
	GO=$(GO) scripts/packaging/dist build/dist
