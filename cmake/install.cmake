include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/limpid)
install(DIRECTORY include/limpid TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(FILES examples/export_sklearn.py DESTINATION ${CMAKE_INSTALL_DATADIR}/limpid)
install(TARGETS limpid limpid_io EXPORT limpid INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT limpid NAMESPACE limpid:: FILE limpid-targets.cmake DESTINATION ${config_dir})
write_basic_package_version_file(limpid-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/limpid-config.cmake ${PROJECT_BINARY_DIR}/limpid-config-version.cmake DESTINATION ${config_dir})

# Relative to the .pc file, so that an unpacked archive works wherever it lies.
file(RELATIVE_PATH includes_from_pc ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name limpid limpid-io)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME limpid-${PROJECT_VERSION})
  include(CPack)
endif()
