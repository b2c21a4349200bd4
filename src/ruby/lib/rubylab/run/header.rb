# frozen_string_literal: true

require "json"
require "securerandom"
require_relative "../version"
require_relative "records/check"

module Rubylab
  module Run
    # The first line of a result: what is measured, and with which code.
    module Header
      # `reaches` say which files the pilots used, and so which uncommitted changes the result may hold.
      #: (Definition::Study, Definition::Settings, Array[Toolchain::Launch], Array[Records::Reach]) -> json_object
      def self.of(study, settings, launches, reaches)
        code = reaches.flat_map(&:code)
        read = reaches.flat_map(&:read)
        checkouts = launches.flat_map do |launch|
          launch.checkouts.map { |copy| { variant: launch.name, **copy.record(code:, read:) } }
        end
        { rubylab: VERSION, id: SecureRandom.hex(8), study: study.to_h, settings: settings.to_h,
          builds: builds_digest(launches), checkouts: }
      end

      # What can change under a study whose text stays the same.
      #: (Array[Toolchain::Launch]) -> String
      def self.builds_digest(launches) = Records::Check.fingerprint(JSON.generate(launches.map(&:builds)))
    end
  end
end
