#pragma once
#include <limpid/detail/config.hpp>

#ifdef LIMPID_COMPILED
namespace limpid::detail {

template <int EigenAlignment>
bool compile_limpid_with_the_same_march_flags_as_the_program() {
  return true;
}

template bool compile_limpid_with_the_same_march_flags_as_the_program<EIGEN_DEFAULT_ALIGN_BYTES>();

}  // namespace limpid::detail
#endif
