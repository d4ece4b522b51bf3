#pragma once

#include <QStringList>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace hone {

struct TensorType;

QString toQString(std::string_view text);
QString pathText(const std::filesystem::path& path);
std::filesystem::path toPath(const QString& text);

QString formatDuration(double seconds);  // "1.25 ms"
QString formatClock(double seconds);     // "2:05"
QString formatFlops(double flops);       // "231 M"
QString formatBytes(int64_t bytes);
// "batch×3×224×224" for f32, and otherwise as "i64[1×4]". `names` are those of Model::dimensionNames.
QString formatShape(const TensorType& type, const std::map<std::string, std::string>& names = {});

// Tool tips guess whether their text is HTML. This one shows `text` exactly.
QString plainToolTip(const QString& text);

}  // namespace hone
