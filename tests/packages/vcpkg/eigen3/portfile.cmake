# Stands in for the registry's port with Debian's files.
file(COPY /usr/include/eigen3 DESTINATION "${CURRENT_PACKAGES_DIR}/include")
file(COPY /usr/share/eigen3 DESTINATION "${CURRENT_PACKAGES_DIR}/share")
vcpkg_install_copyright(FILE_LIST /usr/share/doc/libeigen3-dev/copyright)
