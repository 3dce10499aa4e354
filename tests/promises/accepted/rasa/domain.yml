version: "3.1"
intents: [greet, stop, order, thanks]
slots:
  note:
    type: text
    mappings:
      - type: from_text
  size:
    type: text
    mappings:
      - type: from_entity
        entity: cup
responses:
  utter_hello:
    - text: Hello.
      buttons:
        - {title: Tea, payload: /want_tea}
        - {title: Big, payload: '/order{{"size": big}}'}
  utter_bye:
    - text: Goodbye.
