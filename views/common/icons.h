#pragma once

#include <QIcon>

namespace hone {

// resources/icons/NAME.svg, which draws in `currentColor`. It follows the theme, and is sharp at any scale.
QIcon icon(const char* name);

}  // namespace hone
