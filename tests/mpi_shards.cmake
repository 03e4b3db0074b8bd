# Runs PROGRAM on one rank and on two, and compares what they print.
set(ENV{OMPI_ALLOW_RUN_AS_ROOT} 1)
set(ENV{OMPI_ALLOW_RUN_AS_ROOT_CONFIRM} 1)
set(ENV{OMPI_MCA_rmaps_base_oversubscribe} 1)
set(ENV{OMPI_MCA_btl} self,vader)  # Shared memory: both ranks are local.
foreach(ranks 1 2)
  execute_process(COMMAND ${MPIEXEC} -n ${ranks} ${PROGRAM} OUTPUT_VARIABLE on_${ranks} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(NOT on_1 MATCHES "\n142,0," OR NOT on_1 STREQUAL on_2)
  message(FATAL_ERROR "Two ranks did not print the 143 rows that one does.")
endif()
