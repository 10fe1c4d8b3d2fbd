DEB = $(BUILD)/cartal_$(VERSION)_$(shell dpkg --print-architecture).deb

.PHONY: deb
deb: all $(BUILD)/packages/deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install PREFIX=/usr LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) \
	    DESTDIR=$(abspath $(BUILD))/deb/debian/cartal
	@deploy/debian/build $(BUILD)/deb $(VERSION)
	mv $(BUILD)/deb/cartal.deb $(DEB)
