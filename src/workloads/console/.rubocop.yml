# This folder runs in the measured process, which may be Ruby 2.3.
inherit_from: ../../../.rubocop.yml

AllCops:
  TargetRubyVersion: 2.3
