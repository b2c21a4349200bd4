# frozen_string_literal: true

require "tmpdir"
require_relative "../definition/variant"
require_relative "../errors"
require_relative "../processes/failure_report"
require_relative "../toolchain/cache"
require_relative "../toolchain/sides/footprint"
require_relative "../toolchain/sources/tree"
require_relative "../worker/guard"

module Rubylab
  module CLI
    # A study's file runs once in this process, in the user's own folder. Under `--against` it must do no harm there
    # either, and whatever it takes from the project must not be carried to the sides.
    module StudyWatch
      # Returns the files that the block loaded or read.
      #: (String, Variations) { () -> void } -> Array[String]
      def self.files_used(path, variations, &)
        Dir.mktmpdir("rubylab") do |folder|
          record = File.join(folder, "record")
          watch(settings(path, variations, File.realpath(folder), record), path, &)
          footprint = Toolchain::Footprint.new(record)
          footprint.read - footprint.written
        end
      end

      #: (Worker::guard_settings, String) { () -> void } -> void
      def self.watch(settings, path)
        Worker::Guard.start(settings)
        yield
      ensure
        Worker::Guard.stop
        raise_refusal(path, settings[:record].to_s)
      end

      # The file may have rescued the guard's own error.
      #: (String, String) -> void
      def self.raise_refusal(path, record)
        _, subject = Toolchain::Footprint.new(record).refusals.first
        return unless subject

        raise Error, "#{path} was stopped from writing to #{Processes::FailureReport.shorten(subject)} as it loaded. " \
                     "Move that code into `setup:`, which runs in each side's own copy"
      end

      #: (String, Variations, String, String) -> Worker::guard_settings
      def self.settings(path, variations, folder, record)
        shared = variations.defaults[:share].to_a #: Array[String]
        writable = [Toolchain::Cache.root, Dir.tmpdir, *(shared - Definition::Variant::STORES)]
        checkouts = [variations.project_folder(path)].compact
        writable = writable.map { |each| Toolchain::Tree.resolve(File.expand_path(each)) }
        { record:, stores: variations.against?, shared:, own_database: nil, own: [], checkouts:, writable:,
          databases: folder }
      end
      private_class_method :watch, :raise_refusal, :settings
    end
  end
end
