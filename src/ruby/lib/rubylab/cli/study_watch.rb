# frozen_string_literal: true

require "fileutils"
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
        raise_refusal(path, settings)
      end

      # The file may have rescued the guard's own error.
      #: (String, Worker::guard_settings) -> void
      def self.raise_refusal(path, settings)
        _, subject = Toolchain::Footprint.new(settings[:record].to_s).refusals.first
        subject ||= written_database(settings[:databases])
        return unless subject

        raise Error, "#{path} was stopped from writing to #{Processes::FailureReport.shorten(subject)} as it loaded. " \
                     "Move that code into `setup:`, which runs in each side's own copy"
      end

      # The file was given copies of its SQLite databases. The sides would not see what it wrote there.
      #: (String) -> String?
      def self.written_database(folder)
        names = Toolchain::Tree.names(folder).grep_v(/(\.lock|-shm)\z/).select { File.size?(File.join(folder, _1)) }
        files = names.map { |name| "/#{name}" }
        files.find { |file| !File.file?(file) || !FileUtils.identical?(file, folder + file) }&.delete_suffix("-wal")
      end

      #: (String, Variations, String, String) -> Worker::guard_settings
      def self.settings(path, variations, folder, record)
        shared = variations.defaults[:share].to_a #: Array[String]
        writable = [Toolchain::Cache.root, Dir.tmpdir, *(shared - Definition::Variant::STORES)]
        checkouts = [variations.project_folder(path)].compact
        writable = writable.map { |each| Toolchain::Tree.resolve(File.expand_path(each)) }
        # The study's own variants are not known before it has run.
        stores = variations.sides? || File.binread(path).match?(/\bapp: /)
        { record:, stores:, shared:, own_database: nil, own: [], checkouts:, writable:,
          databases: File.join(folder, "sqlite") }
      end
      private_class_method :watch, :raise_refusal, :written_database, :settings
    end
  end
end
