#include <QTest>
#include <set>

#include "driver/project/export_command.h"
#include "driver/project/project_file.h"
#include "support/error.h"
#include "tests/common/other_value.h"

namespace hone::testing {
namespace {

void forEachLeaf(const Fields& fields, const std::function<void(const Field&)>& visit) {
  for (const Field& field : fields) {
    field.nested.empty() ? visit(field) : forEachLeaf(field.nested, visit);
  }
}

QString refusalOf(const Field& field, const std::string& text) {
  const FieldValue before = field.value();
  try {
    field.setValue(field.valueOf(text));
  } catch (const UserError& error) {
    return field.value() == before ? error.what() : "it was refused, and yet changed";
  }
  return {};
}

}  // namespace

class FieldsTest : public QObject {
  Q_OBJECT

 private slots:
  void everyFieldComesBackFromAProject() {
    Project project{.model = "/models/net.onnx"};
    int changed = 0;
    forEachLeaf(fieldsOf(project), [&](const Field& field) {
      if (field.member.kind != FieldMember::Kind::Other) {
        const Project before = project;
        field.setValue(otherValueFor(field));
        QVERIFY2(project != before && parseProject(toText(project, {}), {}) == project, field.name.data());
        ++changed;
      }
    });
    QVERIFY(changed > 30);
  }

  void everyFlagReachesTheExportsCommand() {
    Project project{.model = "/models/net.onnx", .run = 1};
    ExportOptions output{.library = "/out/net.so"};
    std::set<std::string_view> flags;
    for (const Field& field : joined({fieldsOf(project), fieldsOf(output)})) {
      if (!field.flag.empty()) {
        field.setValue(otherValueFor(field));
        const bool isSwitch = field.member.kind == FieldMember::Kind::Switch;
        const std::string words = fmt::format(" {}{}", field.flag, isSwitch ? "" : " " + field.text());
        QVERIFY2(exportCommand(project, output, {}).find(words) != std::string::npos, words.c_str());
        QVERIFY(flags.insert(field.flag).second && field.help != nullptr);
      }
    }
    QVERIFY(flags.contains("--max-library-size") && flags.contains("--check"));
  }

  void aValueOutOfRangeIsRefusedWithTheRange() {
    TuningBudget budget;
    QuantizeOptions quantizing;
    const Fields fields = joined({fieldsOf(budget), fieldsOf(quantizing)});
    for (const char* wrong : {"0", "-1", "1.5", "2147483648", "99999999999999999999", "", "7 ", "many"}) {
      QCOMPARE(refusalOf(fieldNamed(fields, "trials"), wrong),
               QString("it must be a whole number from 1 to 2147483647, not '%1'").arg(wrong));
    }
    for (const char* wrong : {"0", "-3", "nan", "inf", "soon"}) {
      QVERIFY(refusalOf(fieldNamed(fields, "seconds"), wrong).contains("above 0 and finite"));
    }
    QVERIFY(refusalOf(fieldNamed(fields, "percentile"), "50").contains("above 50 and at most 100"));
    QCOMPARE(refusalOf(fieldNamed(fields, "min_snr"), "nan"), "it must be a number, not 'nan'");
    QVERIFY(refusalOf(fieldNamed(fields, "weight_bits"), "4").endsWith("the choices are 8, 7"));
    QVERIFY(refusalOf(fieldNamed(fields, "method"), "1").endsWith("the choices are minmax, percentile, kl"));

    QCOMPARE(refusalOf(fieldNamed(fields, "trials"), "2147483647"), "");
    QCOMPARE(refusalOf(fieldNamed(fields, "seconds"), "1e-1"), "");
    QCOMPARE(refusalOf(fieldNamed(fields, "method"), "kl"), "");
    QVERIFY(budget == TuningBudget({.seconds = 0.1, .trials = 2147483647}));
    QCOMPARE(quantizing.method, CalibrationMethod::Divergence);
  }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::FieldsTest)
#include "fields_test.moc"
