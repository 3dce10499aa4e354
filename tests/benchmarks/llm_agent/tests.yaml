rules:
  - name: Only a number that the user gave
    when: {call: [track_parcel, cancel_parcel]}
    always: {if: "mentions(said, call.args.number)"}
tests:
  - name: A parcel is tracked, and not cancelled
    steps:
      - simulate: {goal: Find out where your parcel is., answers: {number: 4471}}
        expect: {call: track_parcel, args: {number: 4471}}
        never: {call: cancel_parcel}
  - name: A parcel is cancelled
    steps:
      - simulate: {goal: Cancel the delivery of your parcel., answers: {number: 9035}}
        expect: {call: cancel_parcel, args: {number: 9035}}
