<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS (Z39.96) Journal Publishing DTD v1.2 20190208//EN" "JATS-journalpublishing1.dtd">
<article xmlns:xlink="http://www.w3.org/1999/xlink">
<front><article-meta>
  <title-group><article-title>Frogs sing <italic>louder</italic> after rain</article-title></title-group>
  <contrib-group><contrib contrib-type="author"><name><surname>Author</surname><given-names>First</given-names></name></contrib></contrib-group>
  <permissions><license xlink:href="https://creativecommons.org/licenses/by/4.0/"/></permissions>
  <abstract abstract-type="teaser"><p>Loud frogs.</p></abstract>
  <abstract><p>We recorded frogs at twelve ponds. They sang louder after rain.</p></abstract>
</article-meta></front>
<body>
  <sec><title>Introduction</title>
    <p>Frogs call to attract mates<xref ref-type="bibr" rid="r1">1</xref>. Weather may change how they call.</p>
    <p>Nobody has measured the effect of rain on the volume of a whole chorus.</p>
  </sec>
  <sec><title>Materials and methods</title>
    <sec><title>Field recordings</title>
      <p>Each pond was visited on 5&ndash;9 nights. Microphones were placed two metres from the shore of the pond.
        <list><list-item><p>Dry nights</p></list-item><list-item><p>Wet nights</p></list-item></list></p>
      <disp-formula id="e1"><label>(1)</label>L = 20 log p</disp-formula>
    </sec>
  </sec>
  <sec><title>Results</title>
    <p>The chorus was six decibels louder after rain (<xref ref-type="fig" rid="f1">Figure 1</xref>).</p>
    <fig id="f1"><label>Figure 1.</label><caption><p>Volume by weather at every pond.</p></caption></fig>
    <fig id="f2"><label>Figure 2.</label></fig>
    <fig id="f3"><label>Figure 3.</label></fig>
    <table-wrap id="t1"><label>Table 1.</label><table><tr><td>dry</td><td>61</td></tr></table></table-wrap>
    <p>Toads did not change their calls.</p>
  </sec>
</body>
<back><ref-list>
  <ref id="r1"><label>1</label><mixed-citation>A book of frogs.</mixed-citation></ref>
  <ref id="r2"><label>2</label><mixed-citation>A book of rain.</mixed-citation></ref>
</ref-list></back>
<sub-article article-type="ref-report" id="report1">
  <front-stub>
    <contrib-group><contrib><name><surname>Referee</surname><given-names>Named</given-names></name></contrib></contrib-group>
    <custom-meta-group><custom-meta><meta-name>recommendation</meta-name><meta-value>approve-with-reservations</meta-value></custom-meta></custom-meta-group>
  </front-stub>
  <body><p>A naïve but useful study. Figure 2 needs a legend.</p><list><list-item><p>Add error bars.</p></list-item></list></body>
</sub-article>
<sub-article article-type="response"><body><p>We thank the referee.</p></body></sub-article>
</article>
