<?xml version='1.0' encoding='utf-8'?>
<testsuites name="Tea stall" tests="14" failures="2" errors="0" skipped="1" time="0.044">
  <testsuite name="gates" tests="7" failures="0" errors="0" skipped="0">
    <properties>
      <property name="episodes.total" value="24" />
      <property name="episodes.passed" value="11" />
      <property name="episodes.failed" value="11" />
      <property name="episodes.warned" value="2" />
      <property name="episodes.inconclusive" value="0" />
      <property name="episodes.error" value="0" />
    </properties>
    <testcase classname="Tea stall.gates" name="max_warnings" />
    <testcase classname="Tea stall.gates" name="min_conclusive" />
    <testcase classname="Tea stall.gates" name="min_passed" />
    <testcase classname="Tea stall.gates" name="max_intent_errors" />
    <testcase classname="Tea stall.gates" name="min_node_coverage" />
    <testcase classname="Tea stall.gates" name="min_intent_coverage" />
    <testcase classname="Tea stall.gates" name="min_transition_coverage" />
  </testsuite>
  <testsuite name="nodes" tests="3" failures="0" errors="0" skipped="1">
    <testcase classname="Tea stall.nodes" name="menu" />
    <testcase classname="Tea stall.nodes" name="order">
      <system-out>warning no_retry  design.json, question order/size  [ed05a88627]
  The form of order has no retry for size, cups: a user whose answer is not understood gets no help.
  Fix: Add a retry message for size, cups that says what a good answer looks like, and a way out after the last try.
</system-out>
    </testcase>
    <testcase classname="Tea stall.nodes" name="cellar">
      <skipped message="Not covered: nothing leads to it from the start." />
      <system-out>warning unreachable  design.json, node cellar  [fafb829921]
  Nothing leads from the start to cellar.
  Fix: Add a route to cellar, or delete it.
</system-out>
    </testcase>
  </testsuite>
  <testsuite name="intents" tests="2" failures="2" errors="0" skipped="0">
    <testcase classname="Tea stall.intents" name="hours">
      <failure type="intent_missed" message="design.json, intent hours: The bot did not understand &quot;are you there on Sunday&quot; as the intent hours.">error intent_missed  design.json, intent hours  [c11d348131]
  The bot did not understand "are you there on Sunday" as the intent hours.
  Steady: it came back in 1 of 1 repeats (100%).
  Fix: Add "are you there on Sunday" to the intent hours.

user: are you there on Sunday
 bot: Sorry?</failure>
      <system-out>warning intent_missed  design.json, intent hours  [2b36a1ec29]
  The bot did not understand "ooening hours" as the intent hours. It is only a warning: the wording was generated, and no bot understands all of that.
  Fix: Add "ooening hours" to the intent hours.

user: ooening hours
 bot: Sorry?</system-out>
    </testcase>
    <testcase classname="Tea stall.intents" name="tea">
      <failure type="intent_missed" message="design.json, intent tea: The bot did not understand &quot;a cup of chai&quot; as the intent tea.">error intent_missed x8  design.json, intent tea  [e7816d63b9]
  The bot did not understand "a cup of chai" as the intent tea.
  Steady: it came back in 1 of 1 repeats (100%).
  Fix: The intent tea already has "a cup of chai". Train the running bot on this export, and check that no other route takes the words first.

user: a cup of chai
 bot: Sorry?</failure>
      <system-out>warning intent_missed  design.json, intent tea  [9e6991ff24]
  The bot did not understand "a cup of chi" as the intent tea. It is only a warning: the wording was generated, and no bot understands all of that.
  Fix: Add "a cup of chi" to the intent tea.

user: a cup of chi
 bot: Sorry?</system-out>
    </testcase>
  </testsuite>
  <testsuite name="entities" tests="2" failures="0" errors="0" skipped="0">
    <testcase classname="Tea stall.entities" name="size">
      <system-out>accepted entity_missed x2  design.json, entity size  [41b5241094]
  The bot refused "big", which it should take for the entity size.
  Steady: it came back in 1 of 1 repeats (100%).
  Fix: Give the running bot the export's entity size: it lists "big" as a synonym of "large".
  Accepted: Nobody says big.

user: some tea
 bot: What size?
user: big
 bot: What size?</system-out>
    </testcase>
    <testcase classname="Tea stall.entities" name="cups" />
  </testsuite>
</testsuites>