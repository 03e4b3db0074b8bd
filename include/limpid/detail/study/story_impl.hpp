#pragma once
#include <limpid/detail/study/story.hpp>

namespace limpid {

LIMPID_ENTRY
std::string CaseStudy::sentence(const Schema& schema) const {
  return detail::study::Story<>("CaseStudy::sentence", *this, schema).sentence();
}

}  // namespace limpid
