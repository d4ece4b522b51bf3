#include "views/common/field_editors.h"

#include <QFormLayout>
#include <QMetaProperty>
#include <QSignalSpy>
#include <QSpinBox>
#include <QTest>
#include <QTranslator>

#include "driver/options/export_options.h"
#include "driver/project/project.h"
#include "driver/tune/tune_options.h"
#include "tests/common/other_value.h"

namespace hone::testing {

class FieldEditorsTest : public QObject {
  Q_OBJECT

  static std::filesystem::path modelFile() { return "/models/net.onnx"; }

  // Each is bound to objects that live only during the call.
  static void forEachTable(const std::function<void(const Fields&)>& visit) {
    Project project;
    ExportOptions output;
    TuneOptions tuning;
    for (const Fields& fields : {fieldsOf(project), fieldsOf(project.work.calibration.options),
                                 fieldsOf(project.work.runRequest), fieldsOf(output), fieldsOf(tuning)}) {
      visit(fields);
    }
  }

 private slots:
  // Writing a widget's main property stands for typing into it.
  void everyEditorShowsAndSetsItsField() {
    int rows = 0;
    forEachTable([&](const Fields& fields) {
      QWidget page;
      FieldEditors editors(fields, {}, modelFile);
      editors.addOtherRows(new QFormLayout(&page));
      QSignalSpy edits(&editors, &FieldEditors::edited);
      for (const Field& field : fields) {
        if (field.label == nullptr) {
          continue;
        }
        QWidget* editor = editors.editorOf(field.name);
        editor = field.member.kind == FieldMember::Kind::Path ? editor->focusProxy() : editor;
        const QMetaProperty shown = editor->metaObject()->userProperty();
        const FieldValue usual = field.value();
        const FieldValue other = field.unit == Field::Unit::Bytes               ? FieldValue(1'250'000)
                                 : field.member.kind == FieldMember::Kind::Real ? FieldValue(60.0)
                                                                                : otherValueFor(field);
        field.setValue(other);
        editors.showValues();
        const QVariant typed = shown.read(editor);
        field.setValue(usual);
        editors.showValues();
        QVERIFY2(edits.empty() && shown.read(editor) != typed, field.name.data());

        shown.write(editor, typed);
        QVERIFY2(field.value() == other && edits.size() == 1, field.name.data());
        edits.clear();
        ++rows;
      }
    });
    QVERIFY(rows > 40);
  }

  void aValueThatItsEditorRoundsSurvivesOtherEdits() {
    TuneOptions options{.budget = {.seconds = 0.25}, .seed = UINT64_MAX, .maxLibraryBytes = 1234};
    QWidget page;
    FieldEditors editors(fieldsOf(options), {}, modelFile);
    editors.addOtherRows(new QFormLayout(&page));
    QCOMPARE(page.findChild<QDoubleSpinBox*>("maxLibraryBytes")->value(), 0.01);
    QCOMPARE(page.findChild<QDoubleSpinBox*>("seconds")->value(), 1.0);
    page.findChild<QSpinBox*>("trials")->setValue(5);
    editors.showValues();
    QVERIFY(options.budget == TuningBudget({.seconds = 0.25, .trials = 5}));
    QVERIFY(options.seed == UINT64_MAX && options.maxLibraryBytes == 1234);

    page.findChild<QSpinBox*>("trials")->setValue(0);
    page.findChild<QDoubleSpinBox*>("seconds")->setValue(0);
    QVERIFY(options.budget == TuningBudget());
  }

  // lupdate finds only what Field::tr marks.
  void everyTextThatAFormShowsIsTranslated() {
    QTranslator chinese;
    QVERIFY(chinese.load(HONE_BIN_DIR "/../app/hone_zh_CN.qm"));
    forEachTable([&](const Fields& fields) {
      for (const Field& field : fields) {
        std::vector texts{field.label, field.unset, field.fileFilter, field.help};
        for (const Field::Choice& choice : field.choices) {
          texts.push_back(choice.label);
        }
        for (const char* text : texts) {
          QVERIFY2(field.label == nullptr || text == nullptr || !chinese.translate("Field", text).isEmpty(),
                   text);
        }
      }
    });
  }
};

}  // namespace hone::testing

QTEST_MAIN(hone::testing::FieldEditorsTest)
#include "field_editors_test.moc"
