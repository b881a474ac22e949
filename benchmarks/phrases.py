"""The parts from which synthetic proposals and reasons are put together."""

#: A sentence is who, does what, a number, and a close. The first half of each list is English.
WHO = [
    *["Our site team", "The contract manager", "A certified crew", "The design office", "Our night shift", "We"],
    *["L'équipe dédiée", "Le maître d'œuvre", "Наша бригада", "Главный инженер", "当社の施工班は", "現場責任者が"],
]
DOES = [
    "will survey and report on",
    "replaced the membrane of",
    "has inspected and signed off",
    "will strip, dry and reseal",
    "delivered to programme",
    "keeps spare parts for",
    "a déjà réalisé l'étanchéité de",
    "vérifiera en détail",
    "завершит своевременный ремонт",
    "проведёт обследование",
    "防水工事を予定どおり完了し",
    "すべての点検記録を提出し",
]
CLOSE = [
    "roof panels before the end of week six.",
    "bays, with a weekly report to the client.",
    "units while the depot stayed in use.",
    "square metres under a ten-year warranty.",
    "fixings, each one logged and photographed.",
    "outlets, with no lost-time incident.",
    "éléments avant la réception définitive.",
    "mètres carrés, sous garantie décennale.",
    "панелей до конца шестой недели.",
    "узлов с еженедельным отчётом.",
    "箇所について毎週ご報告します。",
    "平方メートルを十年間保証します。",
]
#: No proposal ends a sentence so.
INVENTED_CLOSE = "sites, and won a national award for it."

VERDICTS = [
    "The plan names its phases and gives dates for most",
    "Comparable work is cited but hard to check",
    "Owners are clear, deliverables less so",
    "General promises, with little behind them",
    "Specific, dated and backed by references",
    "Covers the scope but passes over the risks",
    "Le calendrier est précis, mais les références sont limitées",
    "Méthode détaillée et crédible",
    "План подробный, сроки указаны не везде",
    "Опыт подтверждён лишь частично",
    "工程は具体的だが、実績の裏付けが弱い",
    "担当者と成果物が明確に示されている",
]
