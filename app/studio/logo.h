#pragma once

#include <QPixmap>

namespace hone {

// Three bars, each ground shorter than the last.
QPixmap drawLogo(int size);

}  // namespace hone
