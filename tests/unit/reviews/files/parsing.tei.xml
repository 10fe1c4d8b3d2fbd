<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader>
  <fileDesc><titleStmt><title level="a" type="main">Parsing with pebbles</title></titleStmt></fileDesc>
  <profileDesc><abstract><div><p>We parse sentences by moving pebbles on a board.</p></div></abstract></profileDesc>
</teiHeader>
<text>
<body>
  <div><head n="1">Introduction</head><p coords="1,70,90,200,30"><s>Parsers are slow.</s><s>Pebbles are fast <ref type="bibr" target="#b0">(2020)</ref>.</s></p></div>
  <div><head n="2">Model</head></div>
  <div><head n="2.1">The board</head><p coords="2,70,90,200,30">A board has a square for each word.</p><formula xml:id="formula_0">s = w + p<label>(1)</label></formula></div>
  <div><p>Each square holds one pebble.</p></div>
  <figure type="table" xml:id="tab_0"><head>Table 2 :</head><label>2</label><figDesc>Accuracy.</figDesc><table><row><cell>91</cell></row></table></figure>
</body>
<back><div type="references"><listBibl><biblStruct xml:id="b0"><analytic><title>On pebbles</title></analytic></biblStruct></listBibl></div></back>
</text>
</TEI>
