# frozen_string_literal: true

require_relative "note"

module Rubylab
  module Notes
    # What a side ran besides its own code, what it did not reach, and what it was kept from writing.
    module Sides
      MAX_NAMED_FILES = 3
      MAX_RECORDED_FILES = 200
      STORE_NAMES = { "postgres" => "PostgreSQL", "mysql" => "MySQL", "sqlite" => "SQLite", "redis" => "Redis",
                      "memcached" => "Memcached", "mongodb" => "MongoDB" }.freeze #: Hash[String, String]

      #: (file: String) -> Note
      def self.file_of_working_copy(file:)
        message = "has its own copy of the project, but used #{file} from your checkout; use a relative path"
        Note.invalid(:file_of_working_copy, message, file:)
      end

      #: (files: Array[String]) -> Note
      def self.borrowed_sources(files:)
        message = "needs #{listed(files)}, which a build left in the working copy. Its commit has no Rake `file` " \
                  "task or Make rule that made it; if both sides are to get the same file, name it with --common"
        Note.invalid(:whose_file, message, files:, case: "borrowed_sources")
      end

      #: (files: Array[String]) -> Note
      def self.lfs_pointer(files:)
        message = "read only the Git LFS pointer of #{listed(files)}; get the content with `git lfs fetch`, for " \
                  "each side's commit"
        Note.invalid(:lfs_pointer, message, files:)
      end

      #: (file: String) -> Note
      def self.whose_file(file:)
        message = "used #{file}, which differs between the sides and could be the benchmark's or the project's. " \
                  "Give `--common #{file}` to have it the same on both, or `--common '!#{file}'` to measure its change"
        Note.invalid(:whose_file, message, file:)
      end

      #: (file: String) -> Note
      def self.write_refused(file:)
        message = "was stopped from writing #{file}, which is yours and not its own copy. Use a relative path, or " \
                  "allow it with --share"
        Note.invalid(:write_refused, message, file:)
      end

      #: (store: String) -> Note
      def self.store_read_only(store:)
        message = "tried to write to #{STORE_NAMES.fetch(store)}, which is read-only for it. Give each variant a " \
                  "DATABASE_URL in `env:`, each with another database's name, or allow it with `--share #{store}`"
        Note.invalid(:write_refused, message, store:, case: "store_read_only")
      end

      #: (store: String) -> Note
      def self.store_unprotected(store:)
        message = "was stopped from using #{STORE_NAMES.fetch(store)}, since we could not keep it from writing " \
                  "there. Point it at a server that you can spare, and allow that with `--share #{store}`"
        Note.invalid(:write_refused, message, store:, case: "store_unprotected")
      end

      #: (statuses: Array[Integer]) -> Note
      def self.request_not_served(statuses:)
        message = "got only status #{statuses.join(" or ")} from the Rack application, so it would time a refusal " \
                  "and not the page. Check RAILS_ENV, the host and https. If that answer is the work to be " \
                  "measured, give `--expect-status #{statuses.fetch(0)}`"
        Note.invalid(:no_work_done, message, statuses:, case: "request_not_served")
      end

      # `other` is the variant that it differs from in these files.
      #: (other: String, files: Array[String]) -> Note
      def self.change_not_reached(other:, files:)
        message = "differs from #{other.inspect} in #{listed(files)}, but the benchmark used none of that"
        Note.remark(:change_not_reached, message, other:, files: files.first(MAX_RECORDED_FILES),
                                                  count: files.size).as_caution
      end

      #: (files: Array[String]) -> Note
      def self.laid_over(files:)
        message = "got #{listed(files)} from the working copy, as part of the benchmark or because git ignores it"
        Note.remark(:laid_over, message, files: files.first(MAX_RECORDED_FILES), count: files.size)
      end

      #: (branch: String, commit: String, commits: Integer) -> Note
      def self.branch_moved_on(branch:, commit:, commits:)
        message = "is commit #{commit[0, 12]}, where the working copy left #{branch}. That branch has gained " \
                  "#{commits} #{commits == 1 ? "commit" : "commits"} since, which the verdict leaves out"
        Note.remark(:branch_moved_on, message, branch:, commit:, commits:)
      end

      #: (Array[String]) -> String
      def self.listed(files)
        named = files.first(MAX_NAMED_FILES).join(", ")
        files.size > MAX_NAMED_FILES ? "#{named} and #{files.size - MAX_NAMED_FILES} more" : named
      end
      private_class_method :listed
    end
  end
end
