version: "3.1"
nlu:
  - intent: greet
    examples: |
      - hello
  - intent: stop
    examples: |
      - stop it
  - intent: order
    examples: |
      - a tea please
  - intent: thanks
    examples: |
      - thank you
  - synonym: large
    examples: |
      - big
rules:
  - rule: greet
    steps: [{intent: greet}, {action: utter_hello}]
  - rule: greet again
    steps: [{intent: greet}, {action: utter_bye}]
  - rule: stop
    steps: [{intent: stop}, {action: action_deactivate_loop}]
  - rule: leave
    steps: [{intent: leave}, {action: utter_bye}]
  - rule: order
    steps: [{intent: order}, {action: utter_hello}, {active_loop: tea_form}]
  - rule: thanks
    steps: [{intent: thanks}, {action: utter_bye}, {slot_was_set: [{mood: good}]}]
stories:
  - story: later
    steps: [{checkpoint: paid}, {intent: thanks}, {action: utter_later}]
