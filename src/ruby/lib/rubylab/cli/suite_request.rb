# frozen_string_literal: true

require_relative "../definition/study"
require_relative "../errors"
require_relative "../notebook/progress_bar"
require_relative "../suites/command"
require_relative "../suites/ground"
require_relative "../support/progress"
require_relative "../toolchain/project"
require_relative "flags"
require_relative "variations"

module Rubylab
  module CLI
    # Turns the flags and the command of `rubylab tests` into two sides and a way to run their tests.
    module SuiteRequest
      NAME = "tests"

      #: (command?, options) -> Suites::Ground
      def self.ground(command, options)
        here = File.join(Dir.pwd, NAME)
        option, folder = options[:repo] ? Toolchain::Project.at(options[:repo]) : Toolchain::Project.near(here)
        # A project without tests is refused before anything is copied.
        Suites::Command.for(folder, File.realpath(Dir.pwd)).to_s unless command
        # A gem's tests need its whole bundle, as an application does.
        study = Definition::Study.new(NAME, (Suites::Command.new(folder).bundled? ? :app : option) => folder)
        Variations.new(options.except(:repo)).apply(study, here)
        raise Error, "tests are compared between two sides, not #{study.variants.size}" if study.variants.size != 2

        progress = options[:quiet] ? Support::Progress.new : Notebook::ProgressBar.for_here
        Suites::Ground.new(study, command, Flags.settings(options), progress)
      end
    end
  end
end
